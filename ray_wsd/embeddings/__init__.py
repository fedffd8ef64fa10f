"""One vector for each sense: MSSG, NP-MSSG and decomposition."""

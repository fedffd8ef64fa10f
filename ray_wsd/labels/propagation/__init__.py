"""Label propagation: gold senses spread to similar occurrences of the same lemma."""

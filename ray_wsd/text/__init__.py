"""Raw text: tokens, sentences, and readers of collections."""

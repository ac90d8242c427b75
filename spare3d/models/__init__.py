"""Running language models on a release, and training them on a release or the stream."""

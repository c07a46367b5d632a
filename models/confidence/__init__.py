"""What is learned of which words are wrong."""

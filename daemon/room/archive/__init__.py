"""Saved transcripts of visits. They are the only speech that the services ever store."""

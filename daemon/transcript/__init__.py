"""Transcripts of both speakers, recognised a whole record at a time."""

"""Transcripts of both speakers, recognised a whole segment at a time."""

"""The demo's consultation, and the script that makes it."""

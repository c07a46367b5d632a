"""The demo's consultation, and the room that it draws on a terminal."""

"""The doctor's page: a web server for paired browsers, which the room treats as a device."""

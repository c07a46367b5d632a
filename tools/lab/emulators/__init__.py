"""Stand-ins for devices and for systemd."""

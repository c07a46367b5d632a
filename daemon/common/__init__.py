"""What both processes need from the operating system: errors, logging, systemd, sockets and privacy."""

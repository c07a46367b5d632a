"""The socket through which a technician asks and tells a running box."""

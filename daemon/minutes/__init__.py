"""The transcript of a visit, from the running box. It is all the speech that the services ever store."""

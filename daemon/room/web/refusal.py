from http import HTTPStatus


class RefusedError(Exception):
    """The message is a sentence for the doctor. It never quotes what was sent."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status

"""Video from camera to output, all on GStreamer's own threads: no frame ever waits for Python.

    camera - decode - convert --+
                                +-- switch - pinned dose - band - badge - output
    plain picture --------------+

Everything after the one conversion is in the output's format. GStreamer is given pixels, never text.
"""

import threading
from typing import Literal

from PIL import Image

from hw.errors import DeviceError
from hw.video.band import Patch, Size

try:
    import gi

    gi.require_versions({"Gst": "1.0", "GdkPixbuf": "2.0"})
    from gi.repository import GdkPixbuf, GLib, Gst
except (ImportError, ValueError) as error:
    raise DeviceError(
        f"burn-in needs the video extra and its Debian packages, which tools/install puts in place: {error}"
    ) from None

START_S, STOP_S = 10, 0.6  # the longest that an output is waited for
NEWEST_ONLY = "queue leaky=downstream max-size-buffers=1 silent=true"  # a late frame is dropped, not kept
PLAIN = "videotestsrc num-buffers=1 pattern=solid-color foreground-color=0xff404040"
NOTHING = Patch(Image.new("RGBA", (2, 2)), 0, 0)  # given no picture at all, an overlay keeps its last


class VideoPath:
    """`source` and `sink` are GStreamer descriptions. It starts on the plain picture, with no camera."""

    def __init__(self, source: str, sink: str, size: Size, rate: int, pixels: str) -> None:
        Gst.init(None)
        frame = f"video/x-raw,{pixels},width={size[0]},height={size[1]},pixel-aspect-ratio=1/1"
        self._camera_description = (
            f"{source} ! {NEWEST_ONLY} ! decodebin ! videoconvertscale ! {frame} "
            f"! capssetter caps=video/x-raw,framerate={rate}/1 "  # so that the output never sees a change
            "! funnel name=last"
        )
        try:
            # drop-allocation keeps frames out of the screen's own memory, which is too slow to blend in.
            self._pipeline = Gst.parse_launch_full(
                f"{PLAIN} ! {frame} ! imagefreeze is-live=true ! video/x-raw,framerate={rate}/1 "
                f"! switch.sink_0 input-selector name=switch sync-streams=false ! {NEWEST_ONLY} "
                "! gdkpixbufoverlay name=pinned qos=false ! gdkpixbufoverlay name=band qos=false "
                "! gdkpixbufoverlay name=badge qos=false "
                f"! identity name=sent drop-allocation=true ! {sink} "
                "identity name=taken drop-allocation=true ! switch.sink_1",
                None,
                Gst.ParseFlags.FATAL_ERRORS,
            )
            self._camera = self._new_camera()
        except GLib.Error as error:
            raise DeviceError(f"GStreamer cannot build the video path: {error.message}") from None
        self._part = self._pipeline.get_by_name
        self._changing = threading.Thread()
        self.show_camera(False)
        self._pipeline.set_state(Gst.State.PLAYING)
        # The camera must wait, because any error before this point would halt the whole pipeline.
        if self._pipeline.get_state(START_S * Gst.SECOND).state != Gst.State.PLAYING:
            try:
                self.camera_error()  # raises, if the output gave its reason
                raise DeviceError("the video output cannot start")
            finally:
                self.stop()

    def frames(self, where: Literal["taken", "sent"]) -> int:
        """How many frames have come from the camera, or gone to the output."""
        return self._part(where).props.stats.get_uint64("num-buffers").value

    def show_camera(self, is_shown: bool) -> None:
        switch = self._part("switch")
        switch.props.active_pad = switch.get_static_pad("sink_1" if is_shown else "sink_0")

    def overlay(self, name: Literal["band", "pinned", "badge"], patch: Patch | None) -> None:
        picture, left, top = patch or NOTHING
        image = picture.convert("RGBA")
        pixbuf = GdkPixbuf.Pixbuf.new_from_bytes(
            GLib.Bytes.new(image.tobytes()), GdkPixbuf.Colorspace.RGB, True, 8, *image.size, 4 * image.width
        )
        self._part(name).set_properties(offset_x=left, offset_y=top, pixbuf=pixbuf)

    def camera_error(self) -> str:
        """What the camera has complained of since the last call. Any other part's error is raised."""
        complaint = ""
        while message := self._pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
            error, detail = message.parse_error()
            if ":camera/" in message.src.get_path_string():
                complaint += f"{error.message} {detail}"
            elif message.src.has_as_ancestor(self._pipeline):  # an earlier camera's errors are ignored
                raise DeviceError(f"the video output failed: {' '.join(error.message.split())}")
        return complaint

    def restart_camera(self) -> None:
        """Restarts in the background, because a USB camera can take seconds to stop or start."""
        if not self._changing.is_alive():
            self._changing = threading.Thread(target=self._replace_camera, daemon=True)
            self._changing.start()

    def stop(self) -> None:
        stopping = threading.Thread(target=self._stop, daemon=True)
        stopping.start()
        stopping.join(STOP_S)

    def _new_camera(self) -> "Gst.Bin":
        camera = Gst.parse_bin_from_description_full(
            self._camera_description, False, None, Gst.ParseFlags.FATAL_ERRORS
        )
        camera.set_name("camera")
        camera.set_locked_state(True)  # its starts and failures must not be the pipeline's
        camera.props.async_handling = True
        # A failing camera ends its stream. A funnel with an idle input keeps that from ending the output.
        funnel = camera.get_by_name("last")
        funnel.request_pad_simple("sink_%u")
        camera.add_pad(Gst.GhostPad.new("src", funnel.get_static_pad("src")))
        self._pipeline.add(camera)
        camera.link(self._pipeline.get_by_name("taken"))
        return camera

    def _replace_camera(self) -> None:
        self._camera.set_state(Gst.State.NULL)
        self._pipeline.remove(self._camera)
        self._camera = self._new_camera()
        self._camera.set_base_time(self._pipeline.get_base_time())
        self._camera.set_state(Gst.State.PLAYING)

    def _stop(self) -> None:
        self._pipeline.set_state(Gst.State.NULL)
        if self._changing.is_alive():
            self._changing.join()
        self._camera.set_state(Gst.State.NULL)

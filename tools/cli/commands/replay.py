"""The `replay` command."""

import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.common.process import stop_on_signal
from daemon.recogniser.live import caption_live, linger, paced
from daemon.room.main import room_in_this_process
from daemon.settings import CaptureSettings
from hw.audio.recording import Recording
from hw.text.terminal import Terminal
from tools.cli import options
from tools.cli.caption_files import CaptionFiles
from tools.cli.common import ClinicDir, refuse_to_overwrite, say
from tools.cli.showing import logged, show


def replay(
    file: Annotated[
        Path, typer.Argument(help="A recording, with the lapel on the left, the line on the right.")
    ],
    realtime: Annotated[
        bool, typer.Option("--realtime", help="Play at real speed, on the devices of any --config.")
    ] = False,
    output: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Also write captions: .scc, .srt, .vtt, .txt or .mp4. May repeat."),
    ] = None,
    video: Annotated[
        Path | None, typer.Option(metavar="IN", help="The video to caption, for an .mp4.")
    ] = None,
    shade: options.Shading = False,
    config_file: options.ConfigFile = None,
    events: options.EventsFile = None,
    lapel_channel: options.LapelChannel = None,
    line_channel: options.LineChannel = None,
    separation: options.SeparationRule = None,
    profile: options.ProfileName = None,
    clinic_dir: ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Caption a two-channel recording."""
    config, recording = options.config_from(config_file), Recording(file, say)
    wiring = (
        CaptureSettings(separation=config.capture.separation)
        if config.capture.has_two_cards
        else config.capture
    )
    capture = wiring.overridden(lapel_channel=lapel_channel, line_channel=line_channel, separation=separation)
    refuse_to_overwrite(inputs=[file, video, config_file, lm], outputs=[events, *(output or [])])
    files = CaptionFiles(output or [], config, file, video, shade)
    blocks = options.wire_recording(recording, capture.lapel_channel, capture.line_channel).blocks(recording)
    models = options.ready_models(model_dir, lm, threads, clinic_dir, profile)
    pipeline = models.pipeline(capture.separation)
    with ExitStack() as opened:
        captions = pipeline.replay(blocks)
        if config_file and (realtime or not output):
            stop = stop_on_signal()
            room = opened.enter_context(room_in_this_process(config.starting_live()))
            opened.callback(linger, room, stop)
            offline = partial(OfflineRecogniser, models.for_patient())
            live = caption_live(pipeline, paced(blocks), stop, room, offline)
            captions = opened.enter_context(closing(live))
        elif realtime:
            captions = opened.enter_context(closing(caption_live(pipeline, paced(blocks), stop_on_signal())))
        show(logged(files.kept(captions), events), Terminal(sys.stdout, shade))
    files.write()

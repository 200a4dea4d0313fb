"""Small videos whose frames and times are known."""

from fractions import Fraction
from pathlib import Path

import av


def write(path, images, times=None, codec="libx264", prepare=None, options=None):
    """`times` are in milliseconds, by default 100 apart. `prepare` may change the stream."""
    with av.open(f"file:{path}", "w", container_options=options or {}) as container:
        stream = container.add_stream(codec, rate=10)
        stream.width, stream.height = images[0].size
        stream.options = {"crf": "12"} if codec == "libx264" else {}
        if times:
            stream.codec_context.time_base = Fraction(1, 1000)
        if prepare:
            prepare(stream)
        for number, image in enumerate(images):
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = times[number] if times else 100 * number, Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return Path(path)


def read(path):
    """(seconds, picture) for each frame, as it is stored."""
    with av.open(str(path)) as container:
        return [(frame.time, frame.to_image()) for frame in container.decode(video=0)]

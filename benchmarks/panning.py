"""Time the app's page in headless Chromium, on a picture of 50 megapixels with 20,000 dots."""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, expect, sync_playwright

SIZE = (8660, 5774)
DOTS = 20_000
FRAMES = 120
MOVES = {
    "Pan the whole picture": "panBy(4 * Math.sign(Math.sin(frame / 5)), 0)",
    "Zoom in": "zoomBy(1.025)",
    "Pan at full size": "panBy(-15, -5)",
}
_TIMED = """async () => {
    const { panBy, zoomBy } = await import("/stage/camera.js");
    const times = [];
    for (let frame = 0; frame <= %d; frame++) {
        %s;
        times.push(await new Promise(requestAnimationFrame));
    }
    return times;
}"""


def write_scene(folder: Path) -> None:
    """The picture, and a sheet of its dots."""
    rng = np.random.default_rng(0)
    noise = Image.fromarray(rng.integers(0, 256, (400, 600, 3), np.uint8))
    noise.resize(SIZE).save(folder / "large.jpg")
    rows = (f"large.jpg,{x},{y}" for x, y in rng.integers(0, SIZE, (DOTS, 2)))
    (folder / "dots.csv").write_text("\n".join(["image,x,y", *rows]))


def measure(browser: Browser, address: str, folder: Path) -> None:
    """The browser's CPU time holds on a busy computer, where the frame rate does not."""
    page, devtools = browser.new_page(), browser.new_browser_cdp_session()

    def cpu_seconds() -> float:
        return sum(p["cpuTime"] for p in devtools.send("SystemInfo.getProcessInfo")["processInfo"])

    page.goto(address)
    expect(page.locator("#hint")).to_be_visible()
    page.set_input_files("#label-files", folder / "dots.csv")
    expect(page.locator("#total")).to_have_text(f"{DOTS:,}")
    for name, move in MOVES.items():
        start = cpu_seconds()
        gaps = np.diff(page.evaluate(_TIMED % (FRAMES, move)))
        spent = 1000 * (cpu_seconds() - start) / FRAMES
        median, slow = np.percentile(gaps, [50, 95])
        print(f"{name:<24}{median:4.0f} ms a frame, {slow:.0f} at the 95th, {spent:.0f} of CPU")
    start = time.perf_counter()
    with page.expect_response("**/api/edit?*"):
        page.locator("#canvas").click()
    print(f"{'Save a click':<24}{1000 * (time.perf_counter() - start):4.0f} ms")


def main() -> None:
    """Print the time of each move."""
    expect.set_options(timeout=120_000)
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        write_scene(Path(scratch))
        command = [sys.executable, "-m", "dotcount", "app", scratch, "--port", "0", "--no-browser"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
            try:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                measure(browser, app.stdout.readline().split()[-1], Path(scratch))
            finally:
                app.terminate()


if __name__ == "__main__":
    main()

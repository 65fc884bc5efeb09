"""Take the tutorial's screenshots into docs/images: `python tests/blender/screenshots.py`."""

import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "scripts")]

from support.windows import read_screen, run_window  # noqa: E402

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for script in sys.argv[1:] or ("pictures.py", "directing_scenes.py"):
            ended, printed = run_window(script, Path(folder), size=(1200, 800))
            if not ended or any(ended.values()):
                sys.exit("\n".join([printed, *ended.values()]))
        for dump in Path(folder).glob("*.xwd"):
            read_screen(dump).save(ROOT / "docs" / "images" / f"{dump.stem}.webp", quality=88)

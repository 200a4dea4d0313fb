#!/bin/sh
# Installs dotcount for this user on macOS or Linux, with a Python of its own, and puts a launcher
# on the desktop. Run it again to update, or to add fine-tuning.
set -eu
cd "$(dirname "$0")/.."
place=$HOME/.dotcount

printf 'Add fine-tuning too? It is a large download, and can be added later. [y/N] '
read -r answer || true
case $answer in
  [yY]*) extras=app,heic,train ;;
  *) extras=app,heic ;;
esac

PATH=$place/uv:$PATH
if ! command -v uv >/dev/null; then
  installer=$(curl -LsSf https://astral.sh/uv/install.sh)
  printf '%s\n' "$installer" | UV_UNMANAGED_INSTALL=$place/uv sh
fi
# On a Mac, even looking at the system's Python asks to install Apple's developer tools.
export UV_PYTHON_PREFERENCE="${UV_PYTHON_PREFERENCE:-only-managed}"
export UV_PYTHON_INSTALL_DIR="$place/python"
uv venv --allow-existing --python "${UV_PYTHON:-3.12}" "$place/venv"
uv pip install --no-cache --python "$place/venv" --reinstall-package dotcount ".[$extras]"

mkdir -p "$HOME/Desktop"
cat >"$HOME/Desktop/dotcount.command" <<'LAUNCHER'
#!/bin/sh
exec "$HOME/.dotcount/venv/bin/dotcount" app "$@"
LAUNCHER
chmod +x "$HOME/Desktop/dotcount.command"
echo "Done. Double-click dotcount on your desktop."

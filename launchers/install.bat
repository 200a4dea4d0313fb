@echo off
rem Installs dotcount for this user on Windows, with a Python of its own, and puts a launcher on
rem the desktop. Run it again to update, or to add fine-tuning.
setlocal
pushd "%~dp0.."
if not exist pyproject.toml (
  echo Extract the whole ZIP file first, and then run this from the new folder.
  goto failed
)
set "PLACE=%LOCALAPPDATA%\dotcount"
set "UV_UNMANAGED_INSTALL=%PLACE%\uv"
set "UV_PYTHON_INSTALL_DIR=%PLACE%\python"
set "UV_PYTHON_PREFERENCE=only-managed"
set "UV=%PLACE%\uv\uv.exe"

set "EXTRAS=app,heic"
choice /m "Add fine-tuning too? It is a large download, and can be added later"
if not errorlevel 2 set "EXTRAS=app,heic,train"

if not exist "%UV%" powershell -NoProfile -ExecutionPolicy Bypass -Command "irm https://astral.sh/uv/install.ps1 | iex"
"%UV%" venv --allow-existing --python 3.12 "%PLACE%\venv" || goto failed
"%UV%" pip install --no-cache --python "%PLACE%\venv" --reinstall-package dotcount ".[%EXTRAS%]" || goto failed

rem The launcher waits after an error, so that its message can be read.
> "%PLACE%\dotcount.bat" echo @"%%~dp0venv\Scripts\dotcount.exe" app %%* ^|^| pause
rem OneDrive moves the desktop, so Windows is asked where it is.
powershell -NoProfile -Command "$link = (New-Object -ComObject WScript.Shell).CreateShortcut([Environment]::GetFolderPath('Desktop') + '\dotcount.lnk'); $link.TargetPath = $env:PLACE + '\dotcount.bat'; $link.Save()" || goto failed
echo Done. Double-click dotcount on your desktop.
pause
exit /b 0

:failed
echo dotcount was not installed. The lines above say why.
pause
exit /b 1

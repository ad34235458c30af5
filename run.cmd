@echo off
rem What ./run does, for PowerShell and the Command Prompt, which find this file by the same name.
setlocal
set "uv=uv"
where uv >nul 2>nul || set "uv=%~dp0.uv\Scripts\uv.exe"
if not "%uv%"=="uv" if not exist "%uv%" (
    echo Installing uv into .uv 1>&2
    py -3 -m venv "%~dp0.uv" 2>nul || python -m venv "%~dp0.uv" || exit /b 1
    "%~dp0.uv\Scripts\python.exe" -m pip install --quiet --disable-pip-version-check uv 1>&2 || exit /b 1
)
if defined PIP_FIND_LINKS if not defined UV_FIND_LINKS set "UV_FIND_LINKS=%PIP_FIND_LINKS%"
"%uv%" run --project "%~dp0." %*
exit /b %errorlevel%

; Installs for the current user, so it needs no administrator. The user's data is elsewhere, and stays.
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor lzma
Name "Footnote"
OutFile "@output@"
InstallDir "$LOCALAPPDATA\Programs\Footnote"

!include MUI2.nsh
!define MUI_ICON "@icon@"
!define MUI_UNICON "@icon@"
!define MUI_FINISHPAGE_RUN "$INSTDIR\footnote-window.exe"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Footnote"
; This folder is on every user's PATH already.
!define COMMAND "$LOCALAPPDATA\Microsoft\WindowsApps\footnote.cmd"
!insertmacro MUI_PAGE_LICENSE "@notices@"
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Section
    RMDir /r "$INSTDIR\_internal"
    SetOutPath "$INSTDIR"
    File /r "@files@"
    WriteUninstaller "$INSTDIR\uninstall.exe"
    CreateShortcut "$SMPROGRAMS\Footnote.lnk" "$INSTDIR\footnote-window.exe"
    FileOpen $0 "${COMMAND}" w
    FileWrite $0 '@"%LOCALAPPDATA%\Programs\Footnote\footnote.exe" %*$\r$\n'
    FileClose $0
    WriteRegStr HKCU "${ENTRY}" DisplayName "Footnote"
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "@version@"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "$INSTDIR\footnote-window.exe"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
SectionEnd

Section Uninstall
    RMDir /r "$INSTDIR\_internal"
    Delete "$INSTDIR\footnote.exe"
    Delete "$INSTDIR\footnote-window.exe"
    Delete "$INSTDIR\NOTICES.txt"
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR"
    Delete "$SMPROGRAMS\Footnote.lnk"
    Delete "${COMMAND}"
    DeleteRegKey HKCU "${ENTRY}"
SectionEnd

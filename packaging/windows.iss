; The Windows installer, for Inno Setup 6. build.py compiles it. It has not been tried.

[Setup]
AppName=bneditor
AppVersion={#Version}
DefaultDirName={autopf}\bneditor
PrivilegesRequired=lowest
PrivilegesRequiredOverridesAllowed=dialog
ArchitecturesInstallIn64BitMode=x64compatible
DisableProgramGroupPage=yes
ChangesAssociations=yes
UninstallDisplayIcon={app}\bneditor-window.exe

[InstallDelete]
; An upgrade leaves nothing of the old libraries.
Type: filesandordirs; Name: "{app}\_internal"

[Files]
Source: "..\dist\bneditor\*"; DestDir: "{app}"; Flags: recursesubdirs ignoreversion

[Icons]
Name: "{autoprograms}\bneditor"; Filename: "{app}\bneditor-window.exe"

[Registry]
#include "..\build\file_types.iss"
Root: HKA; Subkey: "Software\Classes\bneditor.bif"; ValueType: string; ValueData: "Bayesian network"; Flags: uninsdeletekey
Root: HKA; Subkey: "Software\Classes\bneditor.bif\DefaultIcon"; ValueType: string; ValueData: "{app}\bneditor-window.exe,0"
Root: HKA; Subkey: "Software\Classes\bneditor.bif\shell\open\command"; ValueType: string; ValueData: """{app}\bneditor-window.exe"" ""%1"""

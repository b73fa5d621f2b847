@echo off
rem Makes invitations, which are loam:// links, open in the loam.exe beside this file, for this user.
reg add HKCU\Software\Classes\loam /f /ve /d "Loam invitation"
reg add HKCU\Software\Classes\loam /f /v "URL Protocol" /d ""
reg add HKCU\Software\Classes\loam\shell\open\command /f /ve /d "\"%~dp0loam.exe\" -- \"%%1\""

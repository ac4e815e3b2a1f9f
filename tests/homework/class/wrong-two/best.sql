SELECT `<b>bold</b>` FROM teams

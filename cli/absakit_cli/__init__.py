"""The `absa` command. A plugin's own command may import `flags` and `terminal` from here."""

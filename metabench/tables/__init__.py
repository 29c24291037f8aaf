"""Reading tables as people save them. Nothing that metabench wrote goes through here."""

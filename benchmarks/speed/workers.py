with_workers=None

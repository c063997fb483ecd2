with_workers = None

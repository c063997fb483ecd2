"""Pages, fragments and the socket."""

"""What servers and clients agree on to find each other by multicast DNS."""

SERVICE_TYPE = "_cardd._tcp.local."
"""An instance's TXT record has `tls` and `password`, each `1` or `0`."""

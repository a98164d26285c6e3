"""Clients of a running service. Importing them loads neither the service nor any imaging library."""

from eigenfaces.client.clients import AsyncClient, Client
from eigenfaces.client.replies import UnreachableError

__all__ = ["AsyncClient", "Client", "UnreachableError"]

"""Every route, in the order that the schema lists them."""

from eigenfaces.api.routes import batches, gallery, model, operations, pages, pictures
from eigenfaces.api.routing import DirectRoute

ROUTES = [
    route
    for subject in (pictures, batches, gallery, model, operations, pages)
    for route in subject.router.routes
    if isinstance(route, DirectRoute)
]

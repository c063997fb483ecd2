from playground.domain.feature import Feature
from playground.features.usage import api, web

USAGE = Feature(name="usage", urls=web.route, routers=[api.router], slots=[("nav.work", "features/usage/_nav.html")])

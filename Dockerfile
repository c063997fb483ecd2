FROM python:3.13-slim-bookworm AS build
RUN python -m venv /opt/playground
COPY . /source
RUN /opt/playground/bin/pip install --no-cache-dir --constraint /source/requirements.txt "/source[postgres]"

FROM python:3.13-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap git tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 playground \
    && install --directory --owner playground --mode 700 /data
COPY --from=build /opt/playground /opt/playground
ENV PATH=/opt/playground/bin:$PATH PLAYGROUND_HOME=/data PYTHONUNBUFFERED=1
USER playground
VOLUME /data
EXPOSE 8000
# tini passes signals on, and collects the processes that commands leave behind.
ENTRYPOINT ["tini", "--", "playground"]
CMD ["serve", "--host", "0.0.0.0", "--no-browser"]

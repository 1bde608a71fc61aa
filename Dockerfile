# docker build --tag nitless .
# docker run --rm --volume "$PWD:/repo:ro" nitless review
#
# docker build --target server --tag nitless-server .
# docker build --target env --tag nitless-env .

# The stage that a build with no --target gives. A Hugging Face Space cannot pass --target, but it
# passes its variables as build arguments.
ARG NITLESS_IMAGE=command

FROM python:3.14-slim AS build-command
WORKDIR /src
COPY requirements/runtime.txt requirements/
COPY action/nitless_action/locks/zizmor.txt requirements/
RUN python -m venv /opt/nitless \
    && /opt/nitless/bin/pip install --no-cache-dir --no-deps --only-binary :all: \
        --require-hashes --requirement requirements/runtime.txt --requirement requirements/zizmor.txt
COPY . .
RUN /opt/nitless/bin/pip install --no-cache-dir --no-deps --no-build-isolation --no-index .

FROM python:3.14-slim AS build-server
WORKDIR /src
COPY requirements/server.txt requirements/
COPY action/nitless_action/locks/zizmor.txt requirements/
RUN python -m venv /opt/nitless \
    && /opt/nitless/bin/pip install --no-cache-dir --no-deps --only-binary :all: \
        --require-hashes --requirement requirements/server.txt --requirement requirements/zizmor.txt
COPY . .
RUN /opt/nitless/bin/pip install --no-cache-dir --no-deps --no-build-isolation --no-index .

FROM python:3.14-slim AS build-env
WORKDIR /src
COPY requirements/env.txt requirements/
RUN python -m venv /opt/nitless \
    && /opt/nitless/bin/pip install --no-cache-dir --no-deps --only-binary :all: \
        --require-hashes --requirement requirements/env.txt
COPY . .
RUN /opt/nitless/bin/pip install --no-cache-dir --no-deps --no-build-isolation --no-index .

FROM node:24-slim AS build-oxlint
WORKDIR /opt/oxlint
COPY action/nitless_action/locks/package*.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund

FROM python:3.14-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git shellcheck \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 nitless
COPY --from=build-oxlint /usr/local/bin/node /usr/local/bin/
COPY --from=build-oxlint /opt/oxlint /opt/oxlint
ENV PATH=/opt/nitless/bin:/opt/oxlint/node_modules/.bin:$PATH

FROM base AS server
# A new volume takes its owner and mode from this folder.
RUN install --directory --owner 10001 --mode 700 /data
COPY --from=build-server /opt/nitless /opt/nitless
ENV NITLESS_HOME=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
# The image has no curl, and urllib would follow a proxy setting.
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-I", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["nitless-server"]
CMD ["serve", "--host", "0.0.0.0"]

FROM base AS env
# A Space runs its container as this user, and expects it on this port.
RUN useradd --create-home --uid 1000 user
COPY --from=build-env /opt/nitless /opt/nitless
ENV HOME=/home/user NITLESS_HOME=/tmp/nitless
USER 1000
WORKDIR /home/user
EXPOSE 7860
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s CMD ["python", "-I", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 7860); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["nitless"]
CMD ["env", "serve", "--host", "0.0.0.0"]

FROM base AS command
# A mounted repository belongs to another user, and git refuses those unless told otherwise.
# Nitless drops git's configuration variables, so the exception goes in the system file.
RUN git config --system --add safe.directory '*'
COPY --from=build-command /opt/nitless /opt/nitless
# NITLESS_HOME is writable under `--user` too, which `review --fix` needs.
ENV NITLESS_HOME=/tmp/nitless
USER 10001
WORKDIR /repo
ENTRYPOINT ["nitless"]
CMD ["--help"]

FROM ${NITLESS_IMAGE} AS chosen

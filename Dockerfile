# docker build --tag nitless .
# docker run --rm --volume "$PWD:/repo:ro" nitless review

FROM python:3.14-slim AS build
WORKDIR /src
COPY requirements/runtime.txt requirements/
RUN python -m venv /opt/nitless \
    && /opt/nitless/bin/pip install --no-cache-dir --no-deps --only-binary :all: \
        --require-hashes --requirement requirements/runtime.txt
COPY . .
RUN /opt/nitless/bin/pip install --no-cache-dir --no-deps --no-build-isolation --no-index .

FROM python:3.14-slim
# A mounted repository belongs to another user, and git refuses those unless told otherwise.
# Nitless drops git's configuration variables, so the exception goes in the system file.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system --add safe.directory '*' \
    && useradd --create-home --uid 10001 nitless
COPY --from=build /opt/nitless /opt/nitless
# NITLESS_HOME is writable under `--user` too, which `review --fix` needs.
ENV PATH=/opt/nitless/bin:$PATH NITLESS_HOME=/tmp/nitless
USER 10001
WORKDIR /repo
ENTRYPOINT ["nitless"]
CMD ["--help"]

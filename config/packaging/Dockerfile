# From the top of the tree: docker build -f config/packaging/Dockerfile -t weir .

FROM debian:12-slim AS build
WORKDIR /src
COPY config/install-packages config/packages.txt config/
RUN apt-get update \
    && apt-get install -y --no-install-recommends make \
    && config/install-packages build deb
COPY . .
RUN make deb

FROM debian:12-slim
# The user has a fixed number, so that a volume keeps its owner from one image to the next.
RUN --mount=from=build,source=/src/build,target=/build \
    useradd --uid 8088 --user-group --home-dir /var/lib/weir --shell /usr/sbin/nologin weir \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates /build/weir_*.deb \
    && rm -rf /var/lib/apt/lists/*

# With KSQL_ in front, so that a variable with either prefix overrides them.
ENV KSQL_LISTENERS=http://0.0.0.0:8088 KSQL_KSQL_STREAMS_STATE_DIR=/var/lib/weir
USER 8088:8088
WORKDIR /var/lib/weir
VOLUME /var/lib/weir
EXPOSE 8088
ENTRYPOINT ["weir"]
CMD ["server"]

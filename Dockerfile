# See docs/deploying.md. The steps are in a script, so that they can be tried without Docker.
FROM debian:12-slim AS build
COPY . /src
RUN /src/scripts/build-image /image

FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin
ENV PORT=8080
ENV XDG_CACHE_HOME=/tmp
ENV ASSAY_CONTAINER=true
ENV ASSAY_HOST=0.0.0.0
ENV ASSAY_LOG_FORMAT=json
USER 10001:10001
WORKDIR /etc/assay
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["assay", "health"]
ENTRYPOINT ["assay"]
CMD ["serve"]

# One image for the agent, the nightly run and the dashboard. From the root of the checkout:
#   docker build --file deploy/Dockerfile --tag clbench:1.0.0 .

FROM debian:12-slim AS build
# Apart from the sources, so that a change to them does not install the packages again.
COPY deploy/packages.sh /src/deploy/
RUN /src/deploy/packages.sh build package
COPY . /src
RUN cmake -S /src -B /build -G Ninja \
 && cmake --build /build \
 && cpack --config /build/CPackConfig.cmake -G DEB -B /packages

FROM debian:12-slim
# Debian packages of OpenCL drivers, such as intel-opencl-icd. NVIDIA's container runtime brings
# the host's own driver, so that needs none.
ARG DRIVERS=""
COPY --from=build /packages/*.deb /tmp/packages/
RUN apt-get update \
 && apt-get install --yes --no-install-recommends /tmp/packages/*.deb $DRIVERS \
 && rm -rf /tmp/packages /var/lib/apt/lists/* \
 && useradd --uid 9631 --user-group --create-home --home-dir /state runner
ENV HOME=/state XDG_STATE_HOME=/state NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 9631:9631
EXPOSE 9631 9632
CMD ["clbench-agent"]

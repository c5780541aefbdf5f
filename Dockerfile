# Untried: this has not been built with a container engine.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
RUN CGO_ENABLED=0 go build -trimpath -ldflags '-s -w' -o /cairn ./cmd/cairn && mkdir -p /empty/data /empty/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /cairn /usr/bin/cairn
COPY --from=build --chown=65532:65532 /empty/ /
USER 65532:65532
ENV CAIRN_DATA=/data CAIRN_LISTEN=0.0.0.0:8080 PATH=/usr/bin
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["cairn"]
CMD ["serve"]

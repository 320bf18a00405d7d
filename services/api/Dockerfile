# Both images begin with the same lines, so that they share the one large layer.
FROM python:3.11-slim
WORKDIR /src
COPY . .
RUN pip install --no-cache-dir -c constraints.txt ".[all]"
ARG USER_ID=1000
RUN useradd --uid "$USER_ID" --create-home app && install -d -o app -m 700 /data /home/app/.cache
USER app
WORKDIR /home/app
ENV SYMPTOMRANK_DATA=/data
ENTRYPOINT ["symptomrank"]

EXPOSE 8000
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore ANNOBOARD_DATA_DIR=/data

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source \
    && useradd --create-home --uid 10001 annoboard \
    && install -d -o annoboard -g annoboard -m 700 /data

USER annoboard
WORKDIR /home/annoboard
EXPOSE 8000
CMD ["gunicorn", "-c", "python:leaderboard.gunicorn", "--bind", "0.0.0.0:8000"]

"""A Flask application for gunicorn."""
import flask
import shop

app = flask.Flask(__name__)
page = app.jinja_env.from_string(
    "{% for item in items %}<li>{{ item.name }}: {{ item.price }}{% endfor %}{{ digest }}"
)
app.add_url_rule("/", "index", lambda: page.render(shop.catalogue()))
app.add_url_rule("/pause", "pause", shop.clocked_sleep)

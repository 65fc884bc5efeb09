"""Styles: parameter values, a gait profile and recorded strides, built in or the user's own."""

from .reading import DEFAULT as DEFAULT
from .reading import load_style as load_style
from .reading import style_name as style_name
from .reading import style_names as style_names
from .writing import style_text as style_text

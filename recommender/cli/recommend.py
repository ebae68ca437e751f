"""`recommender recommend`"""

import argparse
import sys

from recommender.advise.request import FileRequest, ShapeRequest, parse_request
from recommender.cli.options import add_preference_options, add_table_options, print_answer, request_fields
from recommender.errors import InputError

_SHAPE = ("rows", "features", "classes", "minority_share", "continuous_share")
_TABLE = ("target", "drop", "budget")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table: CSV, Parquet, Excel or ARFF")
    add_table_options(parser)
    parser.add_argument("--budget", metavar="TIME", help="how long to probe the file (default 10s)")
    parser.add_argument("--rows", metavar="N", help="rows to train on")
    parser.add_argument("--features", metavar="N")
    parser.add_argument("--classes", metavar="N", help="default 2")
    parser.add_argument("--minority-share", metavar="SHARE", help="of the rarest class, such as 0.05")
    parser.add_argument(
        "--continuous-share", metavar="SHARE", help="of the features: those with over 32 distinct values"
    )
    add_preference_options(parser)


def run(arguments: argparse.Namespace) -> int:
    for name in _SHAPE if arguments.file else _TABLE:
        if getattr(arguments, name) is not None:
            raise InputError(name, "a FILE gives its own shape" if arguments.file else "it needs a FILE")
    if arguments.file:
        from recommender.advise.table import advise_data

        request = parse_request(request_fields(arguments, *_TABLE), FileRequest)
        answer = advise_data(arguments.file, request, on_progress=_show_progress)
        _show_progress(1, "")
    else:
        from recommender.advise.shape import advise_shape

        answer = advise_shape(parse_request(request_fields(arguments, *_SHAPE), ShapeRequest))
    print_answer(answer, arguments.json)
    return 0


def _show_progress(share: float, doing: str) -> None:
    if sys.stderr.isatty():
        print(
            "\r\033[K", f"{share:.0%} {doing}" if doing else "", sep="", end="", file=sys.stderr, flush=True
        )

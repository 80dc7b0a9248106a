"""Changes that leave a use behind, and changes that only look as if they did."""

# ruff: noqa: E501

import pytest

PRICE = "def price(amount):\n    return amount\n"
GO_MOD = {"go.mod": "module example.test/shop\n"}
CARGO = {"Cargo.toml": '[package]\nname = "shop"\n'}
NPM = {"package.json": '{"name": "shop"}'}
ORDER = "class Order:\n    def net_total(self):\n        return 1\n"
SCHEMA = "CREATE TABLE users (\n  id INTEGER,\n  email TEXT\n);\n"

# Each has the file that is changed, the rename, and the file that is left behind.
RENAMES = {
    "python import": ("shop/pricing.py", PRICE, "price", "cost", "shop/cart.py", "from shop.pricing import price\n"),
    "python relative": ("shop/pricing.py", PRICE, "price", "cost", "shop/cart.py", "from . import pricing\npricing.price(1)\n"),
    "python alias": ("shop/pricing.py", PRICE, "price", "cost", "cart.py", "import shop.pricing as p\np.price(1)\n"),
    "mock target": ("shop/pricing.py", PRICE, "price", "cost", "tests/test_a.py", "patch('shop.pricing.price')\n"),
    "entry point": ("shop/pricing.py", PRICE, "price", "cost", "pyproject.toml", 'shop = "shop.pricing:price"\n'),
    "setting and variable": ("config.py", "class C:\n    MAIL_HOST = getenv('MAIL_HOST')\n", "MAIL_HOST", "SMTP", "a.py", "config['MAIL_HOST']\n"),
    "own package": ("index.js", "export function load() {}\n", "load", "read", "demo/a.js", "import { load } from 'shop';\n"),
    "fixture": ("tests/conftest.py", "@fixture\ndef full_cart(): ...\n", "full_cart", "basket", "tests/test_a.py", "def test_a(full_cart): ...\n"),
    "settings": ("site/settings.py", "PAGE_SIZE = 1\n", "PAGE_SIZE", "PER_PAGE", "app/a.py", "from django.conf import settings\nsettings.PAGE_SIZE\n"),
    "method": ("order.py", ORDER, "net_total", "subtotal", "mail.py", "def send(x):\n    x.net_total()\n"),
    "instance": ("a.py", "class Cart:\n    def total(self): ...\n", "total", "amount", "b.py", "from a import Cart\nc = Cart()\nc.total()\n"),
    "subclass": ("a.js", "export class A {\n  run() {}\n}\n", "run", "go", "b.js", "class B extends A { f() { this.run(); } }\n"),
    "model field": ("m.py", "class U(Base):\n    made_at = Column(Date)\n", "made_at", "born", "q.sql", "SELECT made_at FROM u;\n"),
    "struct tag": ("a.go", 'package a\ntype U struct {\n\tName string `json:"user_name"`\n}\n', "user_name", "login", "a.js", "show(data.user_name);\n"),
    "element id": ("a.html", '<p id="cart-total"></p>\n', "cart-total", "sum", "a.js", "find('#cart-total');\n"),
    "template": ("order.py", ORDER, "net_total", "subtotal", "templates/a.html", "<b>{{ order.net_total }}</b>\n"),
    "keyword": ("pricing.py", PRICE, "amount", "gross", "cart.py", "from pricing import price\nprice(amount=1)\n"),
    "commonjs": ("lib/a.js", "exports.load = () => 1;\n", "load", "read", "b.js", "const a = require('./lib/a');\na.load();\n"),
    "destructured": ("a.js", "function load() {}\nmodule.exports = { load };\n", "load", "read", "b.js", "const { load } = require('./a');\n"),
    "typescript": ("src/a.ts", "export type User = {};\n", "User", "Person", "src/ui/b.tsx", "import type { User } from '@/a';\n"),
    "object key": ("config.js", "export default { maxSize: 1 };\n", "maxSize", "sizeLimit", "b.js", "import config from './config';\nconfig.maxSize;\n"),
    "go package": ("a/a.go", "package a\n\nfunc Load() {}\n", "Load", "Read", "main.go", 'package main\n\nimport "example.test/shop/a"\n\nfunc main() { a.Load() }\n'),
    "go neighbour": ("a/a.go", "package a\n\nfunc load() {}\n", "load", "read", "a/b.go", "package a\n\nfunc f() { load() }\n"),
    "go template": ("a.go", "package a\n\ntype Page struct {\n\tSiteName string\n}\n", "SiteName", "Brand", "page.tmpl", "<h1>{{ .SiteName }}</h1>\n"),
    "rust use": ("src/a.rs", "pub fn load() {}\n", "load", "read", "src/b.rs", "use crate::a::{load, other};\n"),
    "rust variant": ("src/a.rs", "pub enum Mode {\n    Fast,\n}\n", "Fast", "Quick", "src/b.rs", "use crate::a::Mode;\nfn f() { g(Mode::Fast); }\n"),
    "clap": ("src/main.rs", "struct Args {\n    #[arg(long)]\n    dry_run: bool,\n}\n", "dry_run", "simulate", "run.sh", "shop --dry-run\n"),
    "variable": ("app.py", "import os\nos.environ['DB_URL']\n", "DB_URL", "DB_DSN", "compose.yml", "environment:\n  DB_URL: x\n"),
    "flag": ("cli.py", "parser.add_argument('--force')\n", "--force", "--force-all", ".github/workflows/ci.yml", "- run: python cli.py --force\n"),
    "route": ("app.py", "@app.route('/users/<id>')\ndef f(id): ...\n", "/users", "/people", "static/a.js", "fetch(`/users/${id}`);\n"),
    "column": ("schema.sql", SCHEMA, "email", "address", "db.py", "run('SELECT email FROM users')\n"),
    "config key": ("app.py", "settings['retry_count']\n", "retry_count", "retries", "app.yaml", "retry_count: 3\n"),
    "make target": ("Makefile", "lint:\n\ttrue\n", "lint", "tidy", ".gitlab-ci.yml", "script:\n  - make lint\n"),
    "npm script": ("package.json", '{\n"scripts": {\n"build": "tsc"\n}}\n', "build", "compile", "Dockerfile", "RUN npm run build\n"),
}  # fmt: skip


@pytest.mark.parametrize("case", RENAMES)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_leftover_is_first_and_flagged_once(change, case, ending):
    home, text, old, new, user, use = RENAMES[case]
    files = {**GO_MOD, **CARGO, **NPM, home: text, user: use}
    mark = "\ufeff" if ending == "\r\n" else ""
    saved = {name: mark + text.replace("\n", ending) for name, text in files.items()}
    outcome = change(saved, {home: (old, new)})
    assert [flag.path for flag in outcome.flags] == [user]
    assert outcome.flags[0].kind == "leftover-use"
    assert (outcome.rows[0]["path"], outcome.rows[0]["level"]) == (user, "broken")


@pytest.mark.parametrize("case", RENAMES)
def test_a_complete_rename_raises_nothing_whatever_the_prose_says(change, case):
    home, text, old, new, user, use = RENAMES[case]
    past = {
        "CHANGELOG.md": use,
        "README.md": use,
        "migrations/0001.sql": use,
        "vendor/" + user: use,
    }
    in_user = ("dry-run", new) if case == "clap" else (old, new)
    files = {**GO_MOD, **CARGO, **past, home: text, user: use}
    assert change(files, {home: (old, new), user: in_user}).flags == []


HARMLESS = {
    "another function of the name": (
        {"a.py": PRICE, "b.py": PRICE, "c.py": "from b import price\nprice(1)\n"},
        {"a.py": ("price", "cost")},
    ),
    "a library's name": (
        {"a.py": "def loads(): ...\n", "b.py": "import json\nfrom pickle import loads\njson.loads('1')\n"},
        {"a.py": ("loads", "parse")},
    ),
    "a local, a comment and a sentence": (
        {"a.py": PRICE, "b.py": "def f(price):\n    # price\n    return price, 'the price'\n"},
        {"a.py": ("price", "cost")},
    ),
    "moved and passed on": (
        {"a.py": PRICE, "c.py": "from a import price\n"},
        {"a.py": "from b import price\n", "b.py": PRICE},
    ),
    "an alias is kept": (
        {"a.py": PRICE, "c.py": "from a import price\n"},
        {"a.py": PRICE.replace("price", "cost") + "price = cost\n"},
    ),
    "imported under the old name": (
        {"a.py": PRICE, "c.py": "from a import price\nprice(1)\n"},
        {"a.py": ("price", "cost"), "c.py": ("import price", "import cost as price")},
    ),
    "exported under the old name": (
        {"a.js": "export function loadAll() {}\n", "b.js": "import { loadAll } from './a';\n"},
        {"a.js": "function readAll() {}\nexport { readAll as loadAll };\n"},
    ),
    "a default export": (
        {"a.js": "export default function loadAll() {}\n", "b.js": "import loadAll from './a';\nloadAll();\n"},
        {"a.js": ("loadAll", "readAll")},
    ),
    "a submodule needs no import in its package": (
        {"v/__init__.py": "from . import tags\n", "v/tags.py": "", "urls.py": "from v import tags\n"},
        {"v/__init__.py": ""},
    ),
    "a twin in another project": (
        {"one/util.py": PRICE, "two/util.py": PRICE, "two/app.py": "from util import price\n"},
        {"one/util.py": ("price", "cost")},
    ),
    "a package moves whole": (
        {"shop/__init__.py": "", "shop/a.py": PRICE, "b.py": "from shop.a import price\n"},
        {"shop/__init__.py": None, "shop/a.py": None, "src/shop/__init__.py": "", "src/shop/a.py": PRICE},
    ),
    "a macro defines it now": (
        {"a.rs": "static END: u8 = 1;\nfn f() {\n    g(END);\n}\n"},
        {"a.rs": ("static END: u8 = 1;", "constant!(END, 1);")},
    ),
    "a module became a package": (
        {"a.py": PRICE, "c.py": "from a import price\n"},
        {"a.py": None, "a/__init__.py": PRICE},
    ),
    "moved within a Go package": (
        {**GO_MOD, "a.go": "package a\nfunc load() {}\n", "c.go": "package a\nfunc f() { load() }\n"},
        {"a.go": "package a\n", "b.go": "package a\nfunc load() {}\n"},
    ),
    "an override is deleted": (
        {"a.py": "class A(View):\n    def get_queryset(self): ...\n    def f(self):\n        self.get_queryset()\n"},
        {"a.py": ("    def get_queryset(self): ...\n", "")},
    ),
    "a field goes private but its parameter stays": (
        {"a.py": "class A:\n    def __init__(self, max_size):\n        self.max_size = max_size\n", "b.py": "from a import A\nA(max_size=1)\n"},
        {"a.py": ("self.max_size", "self._max_size")},
    ),
    "the old variable is a fallback": (
        {"a.py": "getenv('DB_URL')\n", "ci.yml": "DB_URL: x\n"},
        {"a.py": "getenv('DB_DSN') or getenv('DB_URL')\n"},
    ),
    "another program's flag": (
        {"cli.py": "p.add_argument('--dry-run')\n", "a.sh": "git push --dry-run\n"},
        {"cli.py": ("--dry-run", "--simulate")},
    ),
    "a caller moves to a new route": (
        {"app.js": "app.get('/api/users', f);\n", "a.js": "fetch('/api/users');\n"},
        {"a.js": ("users", "people"), "app.js": ("f);", "f);\napp.get('/api/people', f);")},
    ),
    "another program's command": (
        {"Makefile": "build:\n\ttrue\n", "ci.sh": "make all && go build\nnpm run build\n"},
        {"Makefile": ("build", "compile")},
    ),
    "a method of the standard library": (
        {"a.rs": "impl A {\n    fn as_slice(&self) {}\n}\n", "b.rs": "fn f(v: Vec<u8>) { v.as_slice(); }\n"},
        {"a.rs": ("as_slice", "as_filter")},
    ),
    "another table's column": (
        {"schema.sql": SCHEMA + SCHEMA.replace("users", "staff").replace("TEXT", "CHAR"), "db.py": "run('SELECT email FROM staff')\n"},
        {"schema.sql": ("email TEXT", "address TEXT")},
    ),
    "a library's name through a barrel": (
        {"types.ts": "export type User = {};\n", "ui/icons.ts": "export * from 'icons';\n", "b.ts": "import { User } from './ui/icons';\n"},
        {"types.ts": "export {};\n"},
    ),
    "an optional parameter": (
        {"a.py": PRICE, "c.py": "from a import price\nprice(1)\n"},
        {"a.py": "def price(gross, tax=0):\n    return gross\n"},
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", HARMLESS)
def test_no_flag(change, case):
    assert change(*HARMLESS[case]).flags == []


def test_an_untouched_line_of_the_changed_file(change):
    outcome = change(
        {"a.py": f"{PRICE}\nprint('é', price(1))\n"}, {"a.py": ("def price", "def cost")}
    )
    assert [(flag.path, flag.line) for flag in outcome.flags] == [("a.py", 4)]


def test_a_name_that_is_no_longer_exported(change):
    files = {
        "a.ts": "export function load() {}\nload();\n",
        "b.ts": "import { load } from './a';\n",
    }
    outcome = change(files, {"a.ts": ("export ", "")})
    assert (
        [row["path"] for row in outcome.rows] == [flag.path for flag in outcome.flags] == ["b.ts"]
    )


def test_a_tracked_file_that_an_ignore_rule_matches(repo, change):
    repo.commit({".env.example": "DB_URL=\n"})
    outcome = change(
        {".gitignore": ".env*\n", "a.py": "getenv('DB_URL')\n"}, {"a.py": ("URL", "DSN")}
    )
    assert [flag.path for flag in outcome.flags] == [".env.example"]


def test_a_deleted_module_is_one_cause(change):
    files = {
        "shop/a.py": PRICE + ORDER,
        "b.py": "from shop.a import price, Order\nprice(Order())\n",
    }
    (flag,) = change(files, {"shop/a.py": None}).flags
    assert "shop/a.py was deleted" in flag.message


def test_a_deleted_package_is_one_cause(change):
    package = {"shop/a.py": PRICE, "shop/deep/b.py": ORDER}
    users = {"x.py": "from shop.a import price\n", "y.py": "from shop.deep.b import Order\n"}
    outcome = change({**package, **users}, dict.fromkeys(package))
    (flag,) = outcome.flags
    assert "x.py:1, y.py:1" in flag.message


def test_a_change_that_is_taken_in_portions_has_the_same_flags(change, monkeypatch):
    files = {f"m{n}.py": f"def make_{n}(a, b): ...\n" for n in range(6)}
    users = {f"u{n}.py": f"from m{n} import make_{n}\nmake_{n}(1, 2)\n" for n in range(6)}
    edits = [("make", "build"), (", b", ""), ("make", "build")] * 2
    whole = change({**files, **users}, dict(zip(files, edits, strict=True)))
    for limit in ("subjects._PORTION", "evidence._PAIRS_A_GROUP", "repository._TEXT_HELD"):
        monkeypatch.setattr(f"donegate.impact.{limit}", 0)
    assert len(whole.flags) == 6
    assert change({}, {}).flags == whole.flags


def test_one_rename_is_found_in_a_change_to_very_many_files(change):
    many = {f"m{n}.py": "x = 'a'\n" for n in range(120)}
    files = {**many, "a.py": PRICE, "b.py": "from a import price\n"}
    (flag,) = change(files, {**dict.fromkeys(many, ("'", '"')), "a.py": ("price", "cost")}).flags
    assert "b.py:1" in flag.message


def test_a_moved_script_that_ci_still_runs(change):
    files = {"scripts/release.sh": "echo hi\n", "ci.yml": "run: ./scripts/release.sh\n"}
    (flag,) = change(files, {"scripts/release.sh": None, "tools/release.sh": "echo hi\n"}).flags
    assert "moved to tools/release.sh" in flag.message


def test_a_new_migration_renames_a_column(change):
    files = {"migrations/1.sql": SCHEMA, "reports/a.sql": "SELECT id,\n  email\nFROM users;\n"}
    step = "ALTER TABLE users RENAME COLUMN email TO address;\n"
    (flag,) = change(files, {"migrations/2.sql": step}).flags
    assert "reports/a.sql:2" in flag.message
    assert "1.sql" not in flag.message


def test_the_call_that_no_longer_fits_comes_first(change):
    callers = {f"c{n}.py": "from a import price\nprice(1, 2)\n" for n in range(8)}
    files = {"a.py": "def price(amount, tax=0): ...\n", **callers, "z.py": "import a\na.price(1)\n"}
    outcome = change(files, {"a.py": ("tax=0", "tax")})
    assert outcome.rows[0]["path"] == "z.py"
    assert "does not pass `tax`" in outcome.rows[0]["why"]
    assert len(outcome.rows) == 9


def test_a_judgment_outlasts_other_edits_but_not_a_new_leftover(change):
    use = "from a import price\n"
    (first,) = change({"a.py": PRICE, "b.py": use}, {"a.py": ("price", "cost")}).flags
    (moved,) = change({}, {"b.py": f"import os\n{use}"}).flags
    (more,) = change({}, {"c.py": use}).flags
    assert first.fingerprint == moved.fingerprint != more.fingerprint

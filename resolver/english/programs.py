"""Command-line programs. Their subcommands are names, not English: nobody "statuses" or "adds in Git"."""

from resolver.english import table

PROGRAMS = table("apt brew cargo docker git helm hg kubectl npm pip pnpm podman svn systemctl terraform uv yarn")
SUBCOMMANDS = table(
    """
    add apply audit bisect blame branch build check checkout cherry-pick clean clone commit compose config cp delete
    describe destroy diff down exec fetch get grep images import init inspect install kill log logs ls merge mv
    outdated patch plan pop prune ps publish pull push rebase reflog remote remove reset restart restore revert rm rmi
    rollback rollout run scale shortlog show start stash status stop submodule switch sync tag test top uninstall up
    update upgrade validate worktree
    """
)

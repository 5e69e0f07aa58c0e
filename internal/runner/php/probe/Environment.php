<?php

declare(strict_types=1);

namespace Fixloop;

/** Keeps fixloop's variables from the tests, and from what they start. */
final class Environment
{
    public static function withdraw(): void
    {
        // A test in a process of its own needs the settings for coverage.
        if (!Coverage::wanted()) {
            self::set('PHP_INI_SCAN_DIR', self::withoutOurs('PHP_INI_SCAN_DIR'));
        }
        self::set('PATH', self::withoutOurs('PATH'));
        // This one stays where a probe can still be loaded, to keep that quiet.
        self::set('FIXLOOP_INSIDE', Coverage::wanted() || is_file(__DIR__ . '/settings/script') ? 'php' : false);
        self::set('FIXLOOP_WITHHELD', false);
        self::set('FIXLOOP_RUN', false);
    }

    /** @return string|false a variable's list of folders, or false if it was unset */
    private static function withoutOurs(string $name)
    {
        $ours = getenv('FIXLOOP_RUN') . DIRECTORY_SEPARATOR;
        $value = getenv($name);
        $isOthers = fn (string $folder): bool => strpos($folder, $ours) !== 0;
        $folders = array_filter(explode(PATH_SEPARATOR, (string) $value), $isOthers);
        // An empty entry stands for PHP's own folder, as the unset variable did.
        return $value === false || $value === PATH_SEPARATOR . __DIR__ ? false : implode(PATH_SEPARATOR, $folders);
    }

    /**
     * Process libraries build a child's environment from any of the three.
     *
     * @param string|false $value
     */
    private static function set(string $name, $value): void
    {
        putenv($value === false ? $name : "$name=$value");
        if ($value === false) {
            unset($_SERVER[$name], $_ENV[$name]);
            return;
        }
        $_SERVER[$name] = $value;
        if ($_ENV !== []) {
            $_ENV[$name] = $value;
        }
    }
}

<?php

declare(strict_types=1);

namespace Fixloop;

/** The flags that make a runner write a Clover report, when fixloop asks for coverage. */
final class Coverage
{
    public static function wanted(): bool
    {
        return is_file(__DIR__ . '/settings/cover');
    }

    /**
     * @param list<string> $argv
     * @return list<string>
     */
    public static function phpUnitFlags(array $argv): array
    {
        $own = self::option($argv, '--coverage-clover');
        if (!self::start($own)) {
            return [];
        }
        $flags = $own === null ? ['--coverage-clover=' . self::path('xml')] : [];
        $place = self::option($argv, '--configuration', '-c') ?? '.';
        $config = self::firstText([$place, "$place/phpunit.xml", "$place/phpunit.dist.xml", "$place/phpunit.xml.dist"]);
        $config = (string) preg_replace('/<!--.*?-->/s', '', $config);
        // <groups> has an <include> too.
        $chosen = preg_match('/<include>\s*<(directory|file)\b|<whitelist\b/', $config);
        if (!$chosen && self::option($argv, '--coverage-filter', '--whitelist') === null) {
            foreach (self::sourceFolders('.') as $folder) {
                $flags[] = "--coverage-filter=$folder";
            }
        }
        return $flags;
    }

    /**
     * @param list<string> $argv
     * @return list<string>
     */
    public static function codeceptionFlags(array $argv): array
    {
        // A report that the user asked for goes to the output folder, which the extension reports.
        $own = preg_grep('/^--coverage-xml\b/', $argv);
        if (!self::start(null)) {
            return [];
        }
        $flags = ['--override=coverage: enabled: true', '--override=coverage: show_uncovered: true'];
        if (!$own) {
            array_push($flags, '--coverage=' . self::path('php'), '--coverage-xml=' . self::path('xml'));
        }
        $place = self::option($argv, '--config', '-c') ?? '.';
        $config = self::firstText([$place, "$place/codeception.yml", "$place/codeception.dist.yml"]);
        if (!preg_match('/^coverage:.*\n(?:(?:[ \t#].*)?\r?\n)*?[ \t]+(include|whitelist):/m', $config)) {
            $folders = self::sourceFolders(is_dir($place) ? $place : dirname($place));
            $patterns = array_map(fn (string $folder): string => "$folder/*", $folders);
            $flags[] = '--override=coverage: include: ' . json_encode($patterns, JSON_UNESCAPED_SLASHES);
        }
        return $flags;
    }

    private static function start(?string $report): bool
    {
        if (!self::wanted()) {
            return false;
        }
        if (!extension_loaded('pcov') && !extension_loaded('xdebug')) {
            Recorder::write('no-driver');
            return false;
        }
        Recorder::write('covering', ['file' => $report ?? self::path('xml')]);
        return true;
    }

    private static function path(string $suffix): string
    {
        return __DIR__ . '/coverage-' . Recorder::run() . ".$suffix";
    }

    /** @return list<string> the folders that Composer loads the project's code from, or else the usual ones */
    private static function sourceFolders(string $project): array
    {
        $autoload = json_decode(self::firstText(["$project/composer.json"]), true)['autoload'] ?? [];
        unset($autoload['exclude-from-classmap']);
        $named = [];
        array_walk_recursive($autoload, static function (string $path) use (&$named): void {
            $named[] = rtrim($path, '/');
        });
        $exists = fn (string $folder): bool => !in_array($folder, ['', '.'], true) && is_dir("$project/$folder");
        return array_values(array_unique(array_filter($named, $exists) ?: array_filter(['src', 'app', 'lib'], $exists)));
    }

    /** @param list<string> $paths */
    private static function firstText(array $paths): string
    {
        $files = array_filter($paths, 'is_file');
        return $files ? (string) file_get_contents(reset($files)) : '';
    }

    /** @param list<string> $argv */
    private static function option(array $argv, string ...$names): ?string
    {
        foreach ($argv as $at => $word) {
            $parts = explode('=', $word, 2);
            if (in_array($parts[0], $names, true)) {
                return $parts[1] ?? $argv[$at + 1] ?? '';
            }
        }
        return null;
    }
}

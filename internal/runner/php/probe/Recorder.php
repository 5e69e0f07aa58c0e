<?php

declare(strict_types=1);

namespace Fixloop;

/** Appends records to the events file, one JSON line and one write each. */
final class Recorder
{
    /** Escaped sixfold, a record's few long texts still fit the reader's longest line. */
    public const LONGEST_TEXT = 500000;

    private const FATAL = E_ERROR | E_PARSE | E_CORE_ERROR | E_COMPILE_ERROR | E_USER_ERROR | E_RECOVERABLE_ERROR;
    private const JSON = JSON_INVALID_UTF8_SUBSTITUTE | JSON_UNESCAPED_SLASHES | JSON_UNESCAPED_UNICODE
        | JSON_PARTIAL_OUTPUT_ON_ERROR;

    /** @var resource */
    private static $file;
    private static int $process;
    private static string $run;

    /** @var (callable(): void)|null */
    private static $lastWords;

    public static function open(): void
    {
        require_once __DIR__ . '/Shutdown.php';
        self::$file = fopen(__DIR__ . '/events.jsonl', 'abe'); // e: not for the processes that tests start
        self::$process = (int) getmypid();
        self::$run = uniqid(self::$process . '-');
        register_shutdown_function(fn () => self::exited());
    }

    /** Names this run among those of the command. */
    public static function run(): string
    {
        return self::$run;
    }

    /** Says whether the tests are to be listed and not run. */
    public static function listing(): bool
    {
        return is_file(__DIR__ . '/settings/listing');
    }

    /** @param callable(): void $lastWords is called when the process ends, however early */
    public static function beforeExit(callable $lastWords): void
    {
        self::$lastWords = $lastWords;
    }

    /** @param array<string, mixed> $fields */
    public static function write(string $type, array $fields = []): void
    {
        // A test's fork inherits the listeners.
        if (getmypid() !== self::$process) {
            return;
        }
        // PHP takes the text "0" for empty.
        $record = ['run' => self::$run, 'type' => $type] + array_filter($fields) + array_filter($fields, 'is_string');
        $line = json_encode($record, self::JSON);
        if (strlen((string) $line) > self::LONGEST_TEXT) {
            array_walk_recursive($record, static function (&$value): void {
                $value = is_string($value) ? self::cut($value, self::LONGEST_TEXT) : $value;
            });
            $line = json_encode($record, self::JSON);
        }
        fwrite(self::$file, $line . "\n");
    }

    public static function cut(string $text, int $limit): string
    {
        $over = strlen($text) - $limit;
        // The slack keeps a text that was cut once from being cut again.
        return $over > 100 ? substr_replace($text, "[… $over bytes cut …]", intdiv($limit, 2), $over) : $text;
    }

    private static function exited(): void
    {
        $error = error_get_last();
        $fatal = $error !== null && ($error['type'] & self::FATAL) !== 0;
        if ($fatal) {
            // The error may be that memory ran out.
            ini_set('memory_limit', '-1');
            // PHP 8.5 adds a backtrace, with the arguments of every call.
            $error['trace'] = Describe::frames([], $error['trace'] ?? []);
        }
        $files = get_included_files();
        if (self::$lastWords !== null) {
            (self::$lastWords)();
        }
        self::write('exited', ['fatal' => $fatal ? $error : null, 'file' => end($files)]);
        Shutdown::watch();
    }
}

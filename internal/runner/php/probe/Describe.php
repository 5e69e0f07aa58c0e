<?php

declare(strict_types=1);

namespace Fixloop;

use PHPUnit\Framework\ExceptionWrapper;
use PHPUnit\Framework\ExpectationFailedException;
use PHPUnit\Framework\PHPTAssertionFailedError;
use PHPUnit\Framework\SyntheticError;
use ReflectionClass;
use Throwable;

/** Turns tests and exceptions into the parts of records that all the runners share. */
final class Describe
{
    public const MOST_CAUSES = 10;
    public const LONGEST_CAUSE = 50000;
    private const MOST_FRAMES = 200;
    private const CONTEXT = 1000;

    /**
     * A test belongs to the file of its class, which is the one that runs it, and
     * so has no line if it is inherited.
     *
     * @return array<string, mixed>
     */
    public static function method(string $class, string $method = ''): array
    {
        $test = ['class' => $class, 'method' => $method];
        if (class_exists($class, false)) {
            $owner = new ReflectionClass($class);
            $test['file'] = (string) $owner->getFileName();
            if ($owner->hasMethod($method) && $owner->getMethod($method)->getFileName() === $test['file']) {
                $test['line'] = $owner->getMethod($method)->getStartLine();
            }
        }
        return $test;
    }

    /** @return list<array<string, mixed>> the exception and then its causes */
    public static function thrown(Throwable $error): array
    {
        $chain = [];
        for ($depth = 0; $error !== null && $depth <= self::MOST_CAUSES; $depth++) {
            $wrapped = $error instanceof ExceptionWrapper;
            $sides = $error instanceof ExpectationFailedException ? $error->getComparisonFailure() : null;
            $message = $error->getMessage() . ($error instanceof PHPTAssertionFailedError ? $error->getDiff() : '');
            $chain[] = [
                'class' => $wrapped ? $error->getClassName() : get_class($error),
                'message' => self::message($message, $depth),
                'trace' => self::trace($error),
            ] + ($sides && !$depth ? self::sides($sides->getExpectedAsString(), $sides->getActualAsString()) : []);
            $error = $wrapped ? $error->getPreviousWrapped() : $error->getPrevious();
        }
        return $chain;
    }

    public static function message(string $text, int $depth): string
    {
        return Recorder::cut($text, $depth > 0 ? self::LONGEST_CAUSE : Recorder::LONGEST_TEXT);
    }

    /** @return array{expected: string, actual: string} cut, if they must be, so that the first difference stays */
    public static function sides(string $expected, string $actual): array
    {
        $same = strspn($expected ^ $actual, "\0") - self::CONTEXT;
        if ($same > 0 && max(strlen($expected), strlen($actual)) > Recorder::LONGEST_TEXT) {
            $expected = substr_replace($expected, "[… $same bytes cut …]", 0, $same);
            $actual = substr_replace($actual, "[… $same bytes cut …]", 0, $same);
        }
        return ['expected' => $expected, 'actual' => $actual];
    }

    /** @return list<array{file: string, line: int, call: string}> each place with the function that holds it */
    private static function trace(Throwable $error): array
    {
        $place = ['file' => $error->getFile(), 'line' => $error->getLine()];
        $calls = method_exists($error, 'getSerializableTrace') ? $error->getSerializableTrace() : $error->getTrace();
        if ($error instanceof SyntheticError) {
            $place = ['file' => $error->getSyntheticFile(), 'line' => $error->getSyntheticLine()];
            $calls = $error->getSyntheticTrace();
        }
        return self::frames($place, $calls);
    }

    /**
     * @param array<string, mixed> $place the innermost file and line
     * @param array<array<string, mixed>> $calls as in a backtrace
     * @return list<array<string, mixed>>
     */
    public static function frames(array $place, array $calls): array
    {
        $frames = [];
        foreach ([...$calls, []] as $call) {
            if (isset($place['file'], $place['line'])) {
                $name = ($call['class'] ?? '') . ($call['type'] ?? '') . ($call['function'] ?? '');
                $frames[] = ['file' => $place['file'], 'line' => (int) $place['line'], 'call' => $name];
            }
            $place = $call;
        }
        // Deep recursion loses its middle, so that the test's own frame stays.
        array_splice($frames, intdiv(self::MOST_FRAMES, 2), max(0, count($frames) - self::MOST_FRAMES));
        return $frames;
    }
}

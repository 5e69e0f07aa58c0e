<?php

declare(strict_types=1);

namespace Fixloop;

use Codeception\Step;
use Codeception\Test\Gherkin;
use Codeception\Test\Test;

/** Lists the steps that a Codeception test has taken, oldest first. */
final class CodeceptionScenario
{
    private const MOST_STEPS = 1000;

    /** Long enough that a secret in an argument is whole when it is looked for. */
    private const LONGEST_STEP = 2000;

    /** @return list<array<string, mixed>> */
    public static function steps(Test $test): array
    {
        // A unit test has a scenario only if its suite has an actor.
        $hasScenario = method_exists($test, 'getScenario') && $test->getMetadata()->getCurrent('actor');
        $steps = $hasScenario || $test instanceof Gherkin ? $test->getScenario()?->getSteps() ?? [] : [];
        if ($test instanceof Gherkin) {
            return self::sentences($test, $steps);
        }
        return array_map(static fn (Step $step): array => [
            'text' => trim($step->getPrefix() . $step->toString(self::LONGEST_STEP)),
            'file' => (string) realpath(codecept_absolute_path((string) $step->getFilePath())),
            'line' => (int) $step->getLineNumber(),
            'failed' => $step->hasFailed(),
        ], array_slice($steps, -self::MOST_STEPS));
    }

    /**
     * Each sentence that was begun has left a meta step of its own, and the last is the one that failed.
     *
     * @param list<Step> $steps
     * @return list<array<string, mixed>>
     */
    private static function sentences(Gherkin $test, array $steps): array
    {
        $begun = [];
        foreach ($steps as $step) {
            if ($step->getMetaStep() !== null && $step->getMetaStep()->getLineNumber() === null) {
                $begun[spl_object_id($step->getMetaStep())] = true;
            }
        }
        $all = [...$test->getFeatureNode()->getBackground()?->getSteps() ?? [], ...$test->getScenarioNode()->getSteps()];
        $sentences = [];
        foreach (array_slice($all, 0, count($begun)) as $at => $node) {
            $sentences[] = [
                'text' => trim($node->getKeyword()) . ' ' . $node->getText(),
                'file' => (string) realpath($test->getFileName()),
                'line' => $node->getLine(),
                'failed' => $at === count($begun) - 1,
            ];
        }
        return $sentences;
    }
}

package estimators

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fitcheck/fitcheck/estimators/internal/parallel"
)

// Choice is the outcome of comparing learners. The winner's own score is
// optimistic, because it was chosen for being good.
type Choice struct {
	Scores []float64 // each learner's estimated error
	Winner int       // the first whose score is best, to within rounding
}

// Choose compares learners by an estimator, all on the same splits.
func Choose(
	ctx context.Context, learners []Learner, X [][]float64, y []float64, opt Options, by Estimator,
) (Choice, error) {
	j, s, err := best(learners, opt, by).start(ctx, X, y, opt)
	if err != nil {
		return Choice{}, err
	}
	return choose(j, learners, s, opt, by)
}

// Nested is nested cross-validation: an honest error for the procedure that
// chooses among the learners by inner and fits the winner. The outer estimator
// holds rows out, and the choice is made anew within each of its training sets.
func Nested(
	ctx context.Context, learners []Learner, X [][]float64, y []float64, opt Options, outer, inner Estimator,
) (float64, error) {
	values, err := Estimate(ctx, nested(learners, opt, outer, inner), X, y, opt, outer)
	if err != nil {
		return 0, err
	}
	return values[0], nil
}

// nested is [best], if outer suits it. In a resample, copies of one row would fall on both sides of an inner split.
func nested(learners []Learner, opt Options, outer, inner Estimator) Learner {
	l := best(learners, opt, inner)
	if outer.check() == nil && !outer.HoldsOut() {
		l.err = fmt.Errorf("the outer estimator must hold rows out, as kfold:K does and %s does not", outer.name)
	}
	return l
}

// Trial is the outcome of [TrainValidateTest].
type Trial struct {
	Choice       // by the validation rows
	Test   Score // of the winner, refitted on the training and validation rows
}

// TrainValidateTest sets aside so many rows at random for validation and for
// test. It fits each learner on the others, chooses by the validation rows,
// refits the winner on all but the test rows, and scores it on those once.
func TrainValidateTest(
	ctx context.Context, learners []Learner, X [][]float64, y []float64, opt Options, validation, test int,
) (Trial, error) {
	j, s, err := best(learners, opt, Holdout(validation)).start(ctx, X, y, Options{Progress: opt.Progress})
	switch err := cmp.Or(atLeast(1, validation, "the number of validation rows"),
		atLeast(1, test, "the number of test rows"), err); {
	case err != nil:
		return Trial{}, err
	case validation >= len(y)-test:
		return Trial{}, fmt.Errorf("%d validation and %d test rows leave none of %d to fit on", validation, test, len(y))
	case opt.Groups != nil || opt.Copies != nil:
		return Trial{}, errors.New(
			"rows set aside at random would split the groups or the copies: use Nested with GroupKFold")
	}
	rows := rand.New(stream(opt.Seed, -1)).Perm(len(y))
	slices.Sort(rows[test:])
	seen, unseen := s.subset(rows[test:]), s.subset(rows[:test])
	share := 1 / float64(len(learners)+1)
	c, err := choose(j.Part(1-share), learners, seen, opt, Holdout(validation))
	if err != nil {
		return Trial{}, err
	}
	winner := learners[c.Winner]
	predicted, err := winner.fitPredict(j.Part(share), seen, unseen.X)
	if err != nil {
		return Trial{}, prefix(winner.name, err)
	}
	j.Finish()
	tested, err := score(winner.loss, unseen.y, predicted)
	return Trial{c, tested}, err
}

// best is the learner that chooses among learners and fits the winner.
func best(learners []Learner, opt Options, by Estimator) Learner {
	all := Learner{name: "the best learner by " + by.name,
		err: cmp.Or(atLeast(1, len(learners), "the number of learners"), by.check())}
	for _, l := range learners {
		all.loss, all.serial, all.err = cmp.Or(all.loss, l.loss), all.serial || l.serial, cmp.Or(all.err, l.check())
		all.classes = append(all.classes, l.classes...)
		if all.err == nil && l.loss != all.loss {
			all.err = fmt.Errorf("%s and %s have different losses", learners[0].name, l.name)
		}
	}
	all.missing = !slices.ContainsFunc(learners, func(l Learner) bool { return !l.missing })
	all.fit = func(j parallel.Job, s sample) (model, error) {
		c, err := choose(j, learners, s, opt, by)
		if err != nil {
			return nil, err
		}
		return learners[c.Winner].fit(j, s)
	}
	return all
}

func choose(j parallel.Job, learners []Learner, s sample, opt Options, by Estimator) (Choice, error) {
	m, regrets := learners[0].loss.metric(), make([]float64, len(learners))
	c := Choice{Scores: make([]float64, len(learners))}
	for k, l := range learners {
		results, err := estimate(j.Part(1/float64(len(learners))), l, s, opt, 0, by)
		if err != nil {
			return Choice{}, err
		}
		c.Scores[k], regrets[k] = results[0].Value, m.Regret(results[0].Value)
	}
	// Rounding moves a prediction by a share of the labels' range, and so a root mean square by as much.
	lowest, rounding := slices.Min(regrets), 1e-13
	if m.Worst > 1 && !m.Classes {
		rounding *= slices.Max(s.y) - slices.Min(s.y)
	}
	if learners[0].loss == Squared {
		rounding *= 2*math.Sqrt(math.Abs(lowest)) + rounding
	}
	j.Finish()
	c.Winner = slices.IndexFunc(regrets, func(v float64) bool { return v <= lowest+1e-11*math.Abs(lowest)+rounding })
	return c, nil
}

package datasets

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patience-rl/patience/agents"
	"github.com/patience-rl/patience/env"
	"github.com/patience-rl/patience/internal/output"
	"github.com/patience-rl/patience/internal/result"
	"github.com/patience-rl/patience/internal/usage"
)

// shardWriter writes one shard's files, in a folder that others may share.
type shardWriter struct {
	Config
	dir string
	// manifest grows as the parts are written.
	manifest *Manifest
	part     *partWriter

	work    *result.Work
	journal *result.Journal[record]
	// stored is the manifest of the shard as it is in the folder, if it is being resumed.
	stored *Manifest
	// converts has a finished shard of an earlier release written again.
	converts bool
}

func newShardWriter(dir string, c Config) (*shardWriter, error) {
	if err := c.Player.Check(c.Game, c.Deals); err != nil {
		return nil, err
	}
	spec := c.Game.Spec()
	m := &Manifest{Shard: c.Shard, Files: []File{}, Header: Header{
		Format: formatName, Version: formatVersion, SolveStates: c.SolveStates, Seed: c.Seed,
		Game: spec.ID, GameName: spec.Name, ObservationShape: spec.ObservationShape, Actions: spec.Actions,
		AgentKind: c.Player.StoredKind(), List: c.Deals.Starts(spec).List,
		Split: c.Deals.Split(), DealsDigest: c.Deals.Digest(), Start: c.Deals.Number(0), TotalEpisodes: c.Deals.Len(), Shards: max(c.Shards, 1),
	}}
	if err := m.check(); err != nil {
		return nil, usage.Errorf("cannot export: %w", err)
	}
	if c.FeatureSet == env.DefaultFeatures && !c.Force {
		c.FeatureSet = featuresIn(dir)
	}
	if c.FeatureSet != "" {
		set, err := env.FindFeatureSet(c.Game, c.FeatureSet)
		if err != nil {
			return nil, fmt.Errorf("`features`: %w", err)
		}
		m.Features, m.FeatureSize = set.Name, set.Size
	}
	if c.SolveStates != 0 {
		if _, err := newLabeller(context.Background(), c.SolveStates, c.Game, nil); err != nil {
			return nil, err
		}
	}
	return &shardWriter{Config: c, dir: dir, manifest: m}, nil
}

// write does whatever is left to do of the shard.
func (s *shardWriter) write(ctx context.Context) (err error) {
	s.work, err = result.Open(ctx, result.Target{
		Dir: s.dir, Name: s.manifest.shardName(), Noun: "a dataset", Files: s.ownFiles, Kept: []string{checkpointName},
		Resume: s.Resume, Force: s.Force, Wait: true, IsShard: s.Shards > 1, Note: s.Note,
		Identify: func() (result.Identity, error) { return s.identify(ctx) }, Stored: s.readStored, Adopt: s.adoptCheckpoint,
	})
	if err != nil {
		return err
	}
	defer s.work.Close()
	if s.work.Finished {
		if stays, err := s.keepFinished(ctx); err != nil || stays {
			return err
		}
	}
	s.journal = result.OpenJournal[record](s.work, journalName)
	var resumed []agents.Episode
	for _, game := range s.journal.First(agents.ConfirmedGames, s.Seed) {
		resumed = append(resumed, game.Episode)
	}
	if err := s.Player.Confirm(ctx, s.Game, s.Deals, s.work.Identity, 0, resumed); err != nil {
		return err
	}
	if err := s.checkSiblings(ctx); err != nil {
		return err
	}
	if err := newPipeline(s).run(ctx); err != nil {
		return err
	}
	return s.publish()
}

const journalName = "games"

// identify says what the export is of, unless the folder holds files that would mix their rows with its own.
func (s *shardWriter) identify(ctx context.Context) (result.Identity, error) {
	found, err := listFolder(s.dir)
	if err != nil {
		return result.Identity{}, err
	}
	paths := found.all()
	if pack := filepath.Join(s.dir, packName); output.Exists(pack) && footerValue(pack, "format") != formatName {
		paths = append(paths, packName)
	}
	for _, path := range paths {
		switch owner := ownerOf(path); {
		case owner == "":
			return result.Identity{}, usage.Existsf("%s is no part of an export; move it away, or choose another folder", filepath.Join(s.dir, path))
		case !s.manifest.hasShardCountOf(owner) && !s.owns(path):
			return result.Identity{}, usage.Mismatchf("%s belongs to an export with another number of shards than %d; remove that dataset, or choose another folder",
				filepath.Join(s.dir, path), s.manifest.Shards)
		}
	}
	agent, err := s.Player.Identify(ctx, s.Game)
	s.manifest.Agent, s.manifest.AgentDigest = agent.Label, agent.Digest
	return s.manifest.identity(), err
}

// owns reports whether a path in the folder is this shard's. A whole dataset owns the files of every shard.
func (s *shardWriter) owns(path string) bool {
	owner := ownerOf(path)
	return owner == s.manifest.shardName() || owner != "" && s.manifest.Shards == 1
}

func (s *shardWriter) ownFiles() []string {
	found, _ := listFolder(s.dir) // identify reports an error
	return slices.DeleteFunc(found.all(), func(path string) bool { return !s.owns(path) })
}

func (s *shardWriter) readStored() (_ result.Identity, err error) {
	// Manifests come first.
	if path := s.ownFiles()[0]; isManifestName(path) {
		if s.stored, err = readManifest(filepath.Join(s.dir, path)); err != nil {
			return result.Identity{}, err
		}
		return s.stored.identity(), nil
	}
	return s.manifest.identity(), nil
}

// keepFinished reports whether the shard in the folder stays as it is. If not, work has begun again.
func (s *shardWriter) keepFinished(ctx context.Context) (stays bool, err error) {
	afresh := result.Claim{Identity: s.manifest.identity()}
	if s.stored == nil {
		return false, s.work.Begin(afresh)
	}
	stored := newDataset(s.dir, inFolder(s.dir), s.stored)
	if !s.isSound(stored) {
		return false, s.work.Begin(afresh)
	}
	if agents.IsInDoubt(s.work.Identity.Agents[0]) {
		var games []agents.Episode
		err := stored.Slice(0, agents.ConfirmedGames).eachRecord(func(_ *Episode, game *record) error {
			games = append(games, game.Episode)
			return nil
		})
		if err != nil {
			return false, err
		}
		if err := s.Player.Confirm(ctx, s.Game, s.Deals, s.work.Identity, 0, games); err != nil {
			return false, err
		}
	}
	if s.converts && s.stored.isOld() || stored.checkPack(s.Game) != nil {
		return false, adopt(s.work, stored, result.Claim{Identity: afresh.Identity, Replaces: true})
	}
	s.manifest = s.stored
	return true, nil
}

// isSound tests the checksums of the games that an export would keep.
func (s *shardWriter) isSound(stored *Dataset) bool {
	for _, p := range stored.parts {
		if damage := cmp.Or(p.steps.check(), p.episodes.check()); damage != nil {
			s.Note(damage.Error() + ". The shard starts afresh")
			return false
		}
	}
	return true
}

// checkSiblings refuses a folder whose other shards are of another export.
// Force lets the shards of a new export replace an old one's in turn.
func (s *shardWriter) checkSiblings(ctx context.Context) error {
	// A shard goes from its stage to the folder, so it is seen in one of them.
	if err := s.work.CheckSiblings(shardName.MatchString); err != nil || s.work.Replaces {
		return err
	}
	found, err := listFolder(s.dir)
	if err != nil {
		return err
	}
	for _, name := range slices.DeleteFunc(found.manifests, s.owns) {
		path := filepath.Join(s.dir, name)
		other, err := readManifest(path)
		if err != nil {
			continue // its own shard mends that
		}
		if err := other.identity().Check(path, s.manifest.identity()); err != nil {
			return fmt.Errorf("%w, so it belongs to another export; choose another folder, or `force` every shard", err)
		}
		if other.isOld() {
			if err := s.convert(ctx, other); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
	}
	return nil
}

// publish swaps the staged files in for the shard's old ones.
func (s *shardWriter) publish() error {
	m := s.manifest
	if err := cmp.Or(s.stagePack(), s.work.WriteFile(m.fileName(), m.encode())); err != nil {
		return err
	}
	var staged, card []string
	for _, file := range m.Files {
		staged = append(staged, file.Path)
	}
	if hasOwnCard(s.dir) {
		card = []string{cardName}
	}
	return s.work.Finish(append(staged, packName, m.fileName()), card...)
}
